"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Toaster } from "sonner";

export function Providers({ children }: { children: ReactNode }): ReactNode {
  // `always`: on a laptop with no network, a server on loopback still answers.
  const [client] = useState(
    () =>
      new QueryClient({
        defaultOptions: {
          queries: { staleTime: 5000, retry: false, networkMode: "always" },
          mutations: { networkMode: "always" },
        },
      }),
  );
  return (
    <QueryClientProvider client={client}>
      {children}
      <Toaster
        position="bottom-right"
        toastOptions={{
          classNames: {
            toast: "border-line! bg-surface! font-sans! text-ink!",
            description: "text-muted!",
            actionButton: "bg-ink! text-surface!",
          },
        }}
      />
    </QueryClientProvider>
  );
}
