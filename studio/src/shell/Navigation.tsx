import Link from "next/link";
import { useRouter } from "next/router";
import { useFilters } from "@/lib/filters";
import { SECTIONS } from "./places";

export function Navigation({ onLeave }: { onLeave: () => void }) {
  const { pathname } = useRouter();
  const { filteredHref } = useFilters();
  return (
    <nav aria-label="Pages">
      {SECTIONS.map(({ name = "", places }) => (
        <div key={name} className={name ? undefined : "foremost"}>
          {name && <p className="overline">{name}</p>}
          {places.map(({ name, path, detailPath, icon: Icon }) => (
            <Link
              key={path}
              href={filteredHref(path)}
              aria-current={pathname === path || pathname === detailPath ? "page" : undefined}
              onClick={onLeave}
            >
              <Icon /> {name}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}
