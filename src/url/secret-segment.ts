const SECRET_LENGTH = 16;
const FEWEST_DISTINCT_CHARACTERS = 6;

function share(text: string, letters: RegExp): number {
  return (text.match(letters)?.length ?? 0) / text.length;
}

/** Short parts pass as acronyms (mcp, crm), versions (v2) and dates. */
function isWord(part: string): boolean {
  if (/^(\d{1,4}|20\d{6}|v\d+(?:alpha|beta)?\d*|[a-z]\d[a-z])$/i.test(part)) return true;
  const letters = /^([A-Z]?[a-z]+|[A-Z]+)\d{0,4}$/.exec(part)?.[1]?.toLowerCase();
  return letters !== undefined && (letters.length <= 5 || !/[^aeiouy]{6}|q[^ul]/.test(letters));
}

function isMadeOfWords(segment: string): boolean {
  const parts = segment
    .split(/[-_.~ @:+]+|(?<=[a-z\d])(?=[A-Z][a-z]{2}|By|To|Id|On|In|Of)/)
    .filter(Boolean);
  const letters = segment.toLowerCase().replace(/[^a-z]/g, "");
  const longParts = parts.filter((part) => part.length >= 3).join("").length;
  // What has the look of a token, unbroken or mixing capitals with digits, has to read all the better.
  const isTokenLike = parts.length === 1 || (/[A-Z]/.test(segment) && /\d/.test(segment));
  const [fewestVowels, mostRareLetters] = isTokenLike ? [0.3, 0.13] : [0.15, 0.34];
  return (
    parts.every(isWord) &&
    longParts >= 0.65 * parts.join("").length &&
    /[g-z]/.test(letters) &&
    share(letters, /[aeiouy]/g) >= fewestVowels &&
    share(letters, /[jqxzwkv]/g) <= mostRareLetters
  );
}

export function decoded(text: string): string {
  return (
    new URLSearchParams(`_=${text.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("_") ?? text
  );
}

function longSegments(url: URL): string[] {
  return url.pathname.split("/").filter((segment) => decoded(segment).length >= SECRET_LENGTH);
}

/** Path segments to keep out of reports. An unbroken run is hidden even if it reads well. */
export function segmentsToHide(url: URL): string[] {
  return longSegments(url).filter(
    (segment) => /^[a-z\d]+$/i.test(segment) || !isMadeOfWords(decoded(segment)),
  );
}

/** Path segments that nobody could guess. */
export function secretSegments(url: URL): string[] {
  return longSegments(url).filter(
    (segment) =>
      new Set(segment).size >= FEWEST_DISTINCT_CHARACTERS && !isMadeOfWords(decoded(segment)),
  );
}

/** The URL with other secrets of the same shape, so that a route that checks only the shape serves it. */
export function withAlteredSecret(url: URL): URL {
  const secrets = secretSegments(url);
  const alphabets = [
    "0123456789",
    "abcdef",
    "ABCDEF",
    "ghijklmnopqrstuvwxyz",
    "GHIJKLMNOPQRSTUVWXYZ",
  ];
  const another = (character: string): string => {
    const choices = alphabets
      .find((alphabet) => alphabet.includes(character))
      ?.replace(character, "");
    return choices?.[Math.floor(Math.random() * choices.length)] ?? character;
  };
  const altered = new URL(url);
  altered.pathname = url.pathname
    .split("/")
    .map((segment) => (secrets.includes(segment) ? segment.replace(/%..|./g, another) : segment))
    .join("/");
  return altered;
}
