import { api } from "@/api/client";
import type { TurnView } from "@/api/schema";
import { Refusal } from "@/components/Callout";
import { Dialog } from "@/components/Dialog";
import { Loaded } from "@/components/Loaded";
import { Select } from "@/components/Select";
import { Table } from "@/components/Table";
import { UNKNOWN, words } from "@/lib/format";

const LABELS = "/api/sessions/{id}/turns/{sequence_num}/labels";

type Value = NonNullable<TurnView["labels"]>[string] | undefined;

export function LabelEditor({ id, turn, onClose }: { id: number; turn: TurnView; onClose: () => void }) {
  const params = { path: { id, sequence_num: turn.sequence_num } };
  const stored = api.useQuery("get", LABELS, { params });
  const form = api.useQuery("get", "/api/labels/form");
  const save = api.useMutation("put", LABELS);
  const own = stored.data?.sources.find(({ source }) => source === form.data?.source)?.labels;
  const shown = { ...own, ...(save.isPending ? save.variables.body.labels : {}) };
  return (
    <Dialog title={`Labels of turn ${turn.sequence_num}`} onClose={onClose}>
      <p className="note">Yours are saved as you choose them, beside the judge’s. Labels shows how often you agree.</p>
      <Loaded query={form}>
        {({ choices }) => (
          <Table
            name="Labels"
            rows={Object.keys(choices)}
            columns={[
              { name: "Label", kind: "main", cell: words },
              { name: "Judge", cell: (label) => textOf(turn.labels?.[label]) },
              {
                name: "Yours",
                cell: (label) => (
                  <Select
                    name={words(label)}
                    blank="Undecided"
                    options={choices[label]!.map((value) => [String(value), textOf(value)])}
                    value={String(shown[label] ?? "")}
                    onChange={(picked) => {
                      const value = choices[label]!.find((choice) => String(choice) === picked) ?? null;
                      save.mutate({ params, body: { labels: { [label]: value } } });
                    }}
                  />
                ),
              },
            ]}
          />
        )}
      </Loaded>
      <Refusal error={save.error ?? stored.error} />
    </Dialog>
  );
}

function textOf(value: Value): string {
  if (value == null) return UNKNOWN;
  return typeof value === "boolean" ? (value ? "Yes" : "No") : words(String(value));
}
