import { Bookmark, Star } from "lucide-react";
import { api } from "@/api/client";
import { messageOf } from "@/api/errors";
import type { Tags } from "@/api/schema";

const FLAGS = [
  { flag: "favorite", name: "Favorite", Icon: Star },
  { flag: "todo", name: "To do", Icon: Bookmark },
] as const;

export function TagButtons({ id, tags }: { id: number; tags: Tags }) {
  const { mutate, error } = api.useMutation("put", "/api/sessions/{id}/tags/{flag}");
  return (
    <span>
      {error && (
        <span className="badge bad" role="alert" title={messageOf(error)}>
          Not saved
        </span>
      )}
      {FLAGS.map(({ flag, name, Icon }) => (
        <button
          key={flag}
          type="button"
          className="icon-button"
          title={name}
          aria-label={name}
          aria-pressed={tags[flag]}
          onClick={() => mutate({ params: { path: { id, flag } }, body: { on: !tags[flag] } })}
        >
          <Icon />
        </button>
      ))}
    </span>
  );
}
