import ReactMarkdown from "react-markdown";

const HEADINGS = { h1: "h3", h2: "h3", h4: "h3", h5: "h3", h6: "h3" } as const;

/** Text that a model wrote. Its HTML stays text, and a link or image, which could carry data away, leaves only its words. */
export function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown disallowedElements={["a", "img"]} unwrapDisallowed components={HEADINGS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
