import "./settings.css";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { Tabs } from "../ui/links.tsx";
import { Page } from "../ui/page.tsx";
import { AuditLog } from "./audit-log.tsx";
import { Prices } from "./prices.tsx";

const TABS = [
  { name: "Model prices", path: "", view: <Prices /> },
  { name: "Audit log", path: "/audit", view: <AuditLog /> },
] as const;

export default function SettingsPage(): ReactNode {
  const [, , tab] = useLocation()[0].split("/");
  return (
    <Page title="Settings">
      <Tabs label="Settings" tabs={TABS} current={tab} hrefOf={(path) => `/settings${path}`} />
    </Page>
  );
}
