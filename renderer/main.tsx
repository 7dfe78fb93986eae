import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/client.ts";
import { App } from "./App.tsx";
import { watchImports } from "./history/imports.ts";
import { watchOverview } from "./state/overview.ts";
import "./theme.css";

void watchOverview();
// The overview reports a lost engine.
watchImports().catch(() => {});

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
