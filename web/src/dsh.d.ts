// What the plugin in src/tailtower/dsh_plugin/bundle uses of dsh. Preact's types stand in for its React.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { ComponentType, h } from "preact";
import type { useEffect, useState } from "preact/hooks";

export type { ComponentChild } from "preact";

type Undo = () => void;

interface Context {
  effect(start: () => Undo): void;
}

export interface HostContext extends Context {
  logger: { warn(format: string, message: string): void };
  webServer: {
    register(route: {
      kind: "exact";
      path: string;
      handler(request: IncomingMessage, response: ServerResponse): void;
    }): Undo;
  };
}

interface PageContext extends Context {
  slots: {
    inject(slot: string, register: () => Undo): void;
    register(entry: { name: string; id: string; order: number }, view: ComponentType<{ sessionId: string }>): Undo;
  };
}

type Load = (name: "react") => { createElement: typeof h; useEffect: typeof useEffect; useState: typeof useState };

declare global {
  interface Window {
    __ModuleLoader__: {
      load(module: { id: string; factory(load: Load): { inject: string[]; apply(context: PageContext): void } }): void;
    };
  }
}
