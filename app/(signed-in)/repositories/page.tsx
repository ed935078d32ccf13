import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { RepositoriesScreen } from "@/components/repositories/repositories-screen";

export const metadata: Metadata = { title: "Repositories" };

export default function RepositoriesPage(): ReactNode {
  return (
    <Preload queries={{ repositoryList: {} }}>
      <RepositoriesScreen />
    </Preload>
  );
}
