// A minimal XML reader for build files, where no element that we read nests inside itself.

interface XmlElement {
  attributes: string;
  content: string;
}

export function withoutComments(xml: string): string {
  return xml.replace(/<!--[\s\S]*?(-->|$)/g, "");
}

/** Finds the elements with this name. `name` is used as a regular expression, unescaped. */
export function elements(xml: string, name: string): XmlElement[] {
  const element = new RegExp(`<(${name})(\\s[^<>]*?)?(?:/>|>([\\s\\S]*?)(?:</\\1\\s*>|$))`, "g");
  return [...xml.matchAll(element)].map(([, , attributes = "", content = ""]) => ({
    attributes,
    content,
  }));
}

export function childText(xml: string, name: string): string | undefined {
  return elements(xml, name)[0]?.content.trim();
}

export function attribute({ attributes }: XmlElement, name: string): string | undefined {
  return new RegExp(`\\s${name}\\s*=\\s*(["'])(.*?)\\1`, "i").exec(attributes)?.[2];
}

/** Maps each text-only element's name to its text. Build files define variables this way. */
export function simpleValues(xml: string): Map<string, string> {
  const matches = [...xml.matchAll(/<([\w.-]+)>([^<]*)<\/\1>/g)];
  return new Map(matches.map(([, name = "", value = ""]) => [name, value.trim()]));
}
