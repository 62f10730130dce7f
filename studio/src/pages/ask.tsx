import { api } from "@/api/client";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { NoSessions } from "@/components/NoSessions";
import { Page } from "@/components/Page";
import { clear, pose, stop, useConversation } from "@/features/ask/conversation";
import { ExchangeCard } from "@/features/ask/ExchangeCard";
import { QuestionForm } from "@/features/ask/QuestionForm";
import { counted } from "@/lib/format";

export default function Ask() {
  const introduction = api.useQuery("get", "/api/ask");
  const exchanges = useConversation();
  const isBusy = exchanges.at(-1)?.state === "running";
  return (
    <Page
      title="Ask"
      summary="A model answers from what is stored, and shows each lookup that it made."
      actions={
        exchanges.length > 0 && (
          <button className="button" disabled={isBusy} onClick={clear}>
            New conversation
          </button>
        )
      }
    >
      <Loaded query={introduction}>
        {({ judge, examples, facts, max_steps }) =>
          facts.sessions + facts.excluded_noise === 0 ? (
            <NoSessions />
          ) : (
            <>
              {exchanges.map((exchange, place) => (
                <ExchangeCard key={place} {...exchange} />
              ))}
              <Card>
                <QuestionForm isBusy={isBusy} onAsk={pose} onStop={stop} />
                <p className="note">
                  Your question, and what up to {max_steps} lookups find in {counted(facts.sessions, "session")}, go to{" "}
                  <code>{judge}</code>.
                </p>
              </Card>
              {!exchanges.length && (
                <Card title="Try asking">
                  <ul className="stack">
                    {examples.map((example) => (
                      <li key={example}>
                        <button className="link" onClick={() => pose(example)}>
                          {example}
                        </button>
                      </li>
                    ))}
                  </ul>
                </Card>
              )}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
