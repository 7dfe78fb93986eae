import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "./Button.tsx";
import { EmptyState } from "./Feedback.tsx";

/** Keeps a fault in one pane from blanking the window. */
export class Boundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  state = { error: null as Error | null };

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  render(): ReactNode {
    const { error } = this.state;
    return error ? <Failure title="This could not be shown" error={error} /> : this.props.children;
  }
}

/** Fills a pane that has nothing else to show. Reloading loses nothing: agents and drafts live outside the page. */
export function Failure({ title, error }: { title: string; error: Error }): ReactNode {
  return (
    <EmptyState icon={TriangleAlert} title={title} action={<Button onClick={() => location.reload()}>Reload</Button>}>
      {error.message}
    </EmptyState>
  );
}
