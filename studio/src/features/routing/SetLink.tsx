import Link from "next/link";
import type { ReactNode } from "react";
import { type Changes, href } from "@/lib/params";

export function shortId(id: string): string {
  return id.replace(/^sha256:/, "").slice(0, 8);
}

export function SetLink({ id, at, children }: { id: string; at?: Changes; children: ReactNode }) {
  return (
    <Link href={href("/evidence", { id, ...at })} scroll={!at}>
      {children}
    </Link>
  );
}
