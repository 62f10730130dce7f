import type { KeyboardEvent, ReactNode } from "react";

// A drawing shrinks this far to fit, and then scrolls, so that its text stays readable.
const LEAST_SCALE = 0.8;

export function Diagram({
  name,
  width,
  height,
  children,
}: {
  name: string;
  width: number;
  height: number;
  children: ReactNode;
}) {
  return (
    <div className="diagram">
      <svg
        role="group"
        aria-label={name}
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: width, minWidth: width * LEAST_SCALE }}
      >
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="9"
          markerHeight="9"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0 8 4 0 8z" />
        </marker>
        {children}
      </svg>
    </div>
  );
}

/** Makes part of a drawing work as a button does. Its `<title>` names it. */
export function pressable(onPress: () => void) {
  return {
    role: "button",
    tabIndex: 0,
    onClick: onPress,
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onPress();
    },
  };
}
