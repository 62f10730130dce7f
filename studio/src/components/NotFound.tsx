import Link from "next/link";
import { Notice } from "./Notice";
import { Page } from "./Page";

export function NotFound({ subject }: { subject: string }) {
  return (
    <Page title={`${subject} not found`}>
      <Notice state="not-found" title="Nothing has this address" advice="Check the link, or search with Ctrl-K.">
        <Link href="/" className="button">
          Go to Home
        </Link>
      </Notice>
    </Page>
  );
}
