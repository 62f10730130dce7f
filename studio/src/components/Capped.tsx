import { type ReactNode, useState } from "react";
import { count } from "@/lib/format";

interface CappedProps {
  shown: number;
  total: number;
  noun: string;
  children?: ReactNode;
}

/** Says that a list is cut short, and nothing if it is whole. */
export function Capped({ shown, total, noun, children }: CappedProps) {
  if (shown >= total) return null;
  return (
    <p className="note">
      Showing {count(shown)} of {count(total)} {noun}. {children}
    </p>
  );
}

interface FirstFewProps<Item> {
  items: Item[];
  few: number;
  /** How many there are, where the API gave only some. */
  total?: number;
  noun: string;
  children: (items: Item[]) => ReactNode;
}

/** The start of a list, with the rest a click away. */
export function FirstFew<Item>({ items, few, total = items.length, noun, children }: FirstFewProps<Item>) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? items : items.slice(0, few);
  return (
    <>
      {children(shown)}
      <Capped shown={shown.length} total={total} noun={noun}>
        {shown.length < items.length && (
          <button type="button" className="link" onClick={() => setWhole(true)}>
            Show {total > items.length ? "more" : "all"}
          </button>
        )}
      </Capped>
    </>
  );
}
