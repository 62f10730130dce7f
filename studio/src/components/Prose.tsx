/** Plain text in which backticks mark commands and names. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part));
}
