import { Command } from "cmdk";
import { useRouter } from "next/router";
import { useState } from "react";
import { api } from "@/api/client";
import { messageOf } from "@/api/errors";
import { Dialog } from "@/components/Dialog";
import { Prose } from "@/components/Prose";
import { sessionHref, sessionName } from "@/components/SessionLink";
import { day } from "@/lib/dates";
import { href } from "@/lib/params";
import { useDebounced } from "@/lib/useDebounced";
import { Highlighted } from "./Highlighted";
import { SECTIONS } from "./places";

const PLACES = SECTIONS.flatMap(({ places }) => places);
const MOST_SESSIONS = 4;
const MOST_TURNS = 30;

export function Palette({ onClose }: { onClose: () => void }) {
  const router = useRouter();
  const [typed, setTyped] = useState("");
  const text = useDebounced(typed.trim());
  const once = { enabled: Boolean(text), refetchInterval: false } as const;
  const titles = { query: text, limit: MOST_SESSIONS, include_noise: true };
  const sessions = api.useQuery("get", "/api/sessions", { params: { query: titles } }, once);
  const turns = api.useQuery("get", "/api/search", { params: { query: { q: text, limit: MOST_TURNS } } }, once);
  const named = text ? sessions.data : undefined;
  const found = text ? turns.data : undefined;
  const places = PLACES.filter(({ name }) => name.toLowerCase().startsWith(typed.trim().toLowerCase()));
  const item = (address: string) => ({
    value: address,
    onSelect() {
      onClose();
      void router.push(address);
    },
  });
  function status() {
    if (turns.error) return messageOf(turns.error);
    if (!text) return "Type to search every session. Arrow keys move, Enter opens.";
    if (!found || turns.isPlaceholderData) return "Searching…";
    if (found.has_more) return `Showing the best ${MOST_TURNS} turns. Add a word to narrow them.`;
    return found.results.length ? "Every matching turn is shown." : "No stored turn has all of these words.";
  }
  return (
    <Dialog title="Search" look="palette" onClose={onClose}>
      <Command label="Search" shouldFilter={false} vimBindings={false} loop>
        <Command.Input value={typed} onValueChange={setTyped} maxLength={200} placeholder="Search sessions and pages" />
        <Command.List>
          {places.map(({ name, path, icon: Icon }) => (
            <Command.Item key={path} {...item(path)} className="row">
              <Icon /> {name}
            </Command.Item>
          ))}
          {!!named?.total && (
            <Command.Group heading="Sessions">
              {named.sessions.map(({ id, title, project, started_at }) => (
                <Command.Item key={id} {...item(sessionHref(id))}>
                  <p className="cut">{sessionName(id, title)}</p>
                  <p className="note cut">{[project, day(started_at)].filter(Boolean).join(" · ")}</p>
                </Command.Item>
              ))}
              {named.total > MOST_SESSIONS && (
                <Command.Item {...item(href("/sessions", { query: text, noise: 1 }))}>
                  All {named.total} matching sessions
                </Command.Item>
              )}
            </Command.Group>
          )}
          {!!found?.results.length && (
            <Command.Group heading="Turns">
              {found.results.map((hit) => (
                <Command.Item
                  key={`${hit.session_ref} ${hit.sequence_num}`}
                  {...item(sessionHref(hit.session_ref, hit.sequence_num))}
                >
                  <Highlighted text={hit.snippet} ranges={hit.highlights} />
                  <p className="note cut">
                    {day(hit.timestamp)} · {sessionName(hit.session_ref, hit.title)}
                  </p>
                </Command.Item>
              ))}
            </Command.Group>
          )}
        </Command.List>
      </Command>
      <p className="note" role="status">
        <Prose text={status()} />
      </p>
    </Dialog>
  );
}
