import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useParams } from "@/lib/params";
import { useDebounced } from "@/lib/useDebounced";

export function SearchBox() {
  const { params, setParams } = useParams();
  const applied = params.query ?? "";
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string>();
  const settled = useDebounced(typed);
  const apply = useEffectEvent((query: string) => setParams({ query }));
  useEffect(() => {
    if (settled !== undefined) apply(settled);
  }, [settled]);
  // A link can change the address too. While the reader types, the address is the one that lags.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = applied;
  }, [applied]);
  return (
    <input
      ref={input}
      type="search"
      className="search-box"
      aria-label="Filter sessions"
      placeholder="Title, project, branch, model or id"
      maxLength={200}
      onChange={({ target }) => setTyped(target.value)}
    />
  );
}
