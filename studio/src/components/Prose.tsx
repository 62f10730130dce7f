/** The API's own sentences, where backticks mark commands and names. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part));
}
