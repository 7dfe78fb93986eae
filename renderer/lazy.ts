import { useEffect } from "react";
import { create } from "zustand";
import { showError } from "./ui/toasts.ts";

interface LazyModule<Module> {
  load(): void;
  /** A hook: the module, or undefined until it has loaded. */
  useLoaded(): Module | undefined;
}

/** Keeps a module out of the start-up bundle. Unlike Suspense, it never holds a loaded module back for 300 ms. */
export function lazyModule<Module>(importer: () => Promise<Module>): LazyModule<Module> {
  const useStore = create<{ module?: Module }>(() => ({}));
  let loading: Promise<void> | undefined;
  function load(): void {
    loading ??= importer().then((module) => useStore.setState({ module }), showError);
  }
  return {
    load,
    useLoaded() {
      useEffect(() => load(), []);
      return useStore().module;
    },
  };
}
