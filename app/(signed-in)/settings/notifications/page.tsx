import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { NotificationsScreen } from "@/components/settings/notifications-screen";

export const metadata: Metadata = { title: "Notifications" };

export default function NotificationsPage(): ReactNode {
  return (
    <Preload queries={{ channels: {}, deliveries: { offset: 0 } }}>
      <NotificationsScreen />
    </Preload>
  );
}
