function fold(text: string): string {
  return text.replace(/\s+/g, ' ').trim().toLowerCase();
}

/** The items whose text contains what was typed, whatever the case and the spacing. */
export function containing<T>(items: T[], typed: string, textOf: (item: T) => string): T[] {
  const wanted = fold(typed);
  return wanted ? items.filter(item => fold(textOf(item)).includes(wanted)) : items;
}
