/** Just enough XML for build files, whose elements of interest never hold one of their own name. */
interface XmlElement {
  attributes: string;
  content: string;
}

export function withoutComments(xml: string): string {
  return xml.replace(/<!--[\s\S]*?(-->|$)/g, "");
}

/** `name` is part of a regular expression. */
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

/** Elements that hold only text, by name, which is how build files define their variables. */
export function simpleValues(xml: string): Map<string, string> {
  const matches = [...xml.matchAll(/<([\w.-]+)>([^<]*)<\/\1>/g)];
  return new Map(matches.map(([, name = "", value = ""]) => [name, value.trim()]));
}
