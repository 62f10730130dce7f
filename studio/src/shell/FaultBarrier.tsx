import { Component, type ReactNode } from "react";
import { Notice } from "@/components/Notice";

/** Keeps the navigation on screen when a page cannot be drawn. */
export class FaultBarrier extends Component<{ children: ReactNode }, { hasFailed: boolean }> {
  state = { hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  render() {
    if (!this.state.hasFailed) return this.props.children;
    return <Notice state="error" title="This page could not be drawn" advice="Reload it. What was stored is intact." />;
  }
}
