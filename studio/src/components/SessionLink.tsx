import Link from "next/link";
import type { ReactNode } from "react";

export function sessionHref(id: number, turn?: number): string {
  return `/session/?id=${id}${turn === undefined ? "" : `#turn-${turn}`}`;
}

export function sessionName(id: number, title: string | null | undefined): string {
  return title || `Session ${id}`;
}

interface Props {
  id: number;
  turn?: number;
  title?: string | null;
  children?: ReactNode;
}

export function SessionLink({ id, turn, title, children }: Props) {
  return (
    <Link href={sessionHref(id, turn)} title={title ?? undefined} scroll={turn === undefined}>
      {children ?? sessionName(id, title)}
    </Link>
  );
}
