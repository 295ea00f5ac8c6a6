// A module of its own, so that Ajv's compiler is loaded only when a value must be validated.
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";

export const compilers = { "draft-07": Ajv, "2020-12": Ajv2020 };
