import { lazy, type ReactNode, Suspense, useDeferredValue } from "react";
import { Link, useLocation } from "wouter";
import { useUrlState } from "./navigation.ts";
import { AccountMenu } from "./session/account-menu.tsx";
import { ErrorBoundary } from "./ui/error-boundary.tsx";
import { Page } from "./ui/page.tsx";
import { Empty, Loading } from "./ui/states.tsx";
import { ThemeSwitch } from "./ui/theme-switch.tsx";
import { useScrollMemory } from "./use-scroll-memory.ts";

const SECTIONS = [
  { path: "/", name: "Evals", View: lazy(() => import("./evals/page.tsx")) },
  { path: "/experiments", name: "Experiments", View: lazy(() => import("./experiments/page.tsx")) },
  { path: "/config", name: "Config", View: lazy(() => import("./config/page.tsx")) },
  { path: "/datasets", name: "Datasets", View: lazy(() => import("./datasets/page.tsx")) },
  { path: "/settings", name: "Settings", View: lazy(() => import("./settings/page.tsx")) },
];

const ExecutionDrawer = lazy(() => import("./execution/drawer.tsx"));

/** React keeps a Suspense fallback up for 300 ms once shown. A deferred render waits for the code without showing it. */
function OnDemand({ meanwhile, children }: { meanwhile?: ReactNode; children: ReactNode }): ReactNode {
  const isReady = useDeferredValue(true, false);
  return (
    <ErrorBoundary>
      <Suspense fallback={meanwhile}>{isReady ? children : meanwhile}</Suspense>
    </ErrorBoundary>
  );
}

function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <Empty title="There is no page at this address">
        Check the link, or go to <Link href="/">Evals</Link>.
      </Empty>
    </Page>
  );
}

export function App(): ReactNode {
  const [path] = useLocation();
  const execution = useUrlState().params.get("execution");
  const current = SECTIONS.find((section) => section.path === `/${path.split("/")[1]}`);
  useScrollMemory();
  const View = current?.View ?? NotFound;
  return (
    <>
      <a className="skip-link" href="#main">
        Skip to content
      </a>
      <header className="top-bar">
        <Link href="/" className="brand">
          <img src={`${import.meta.env.BASE_URL}favicon.svg`} alt="" width={20} height={20} />
          Plumbline
        </Link>
        <nav className="tabs" aria-label="Sections">
          {SECTIONS.map((section) => (
            <Link key={section.path} href={section.path} aria-current={section === current ? "page" : undefined}>
              {section.name}
            </Link>
          ))}
        </nav>
        <div className="row account">
          <ThemeSwitch />
          <AccountMenu />
        </div>
      </header>
      <main id="main">
        <OnDemand key={current?.path} meanwhile={<Loading what="the page" />}>
          <View />
        </OnDemand>
        {execution && (
          <OnDemand>
            <ExecutionDrawer id={execution} />
          </OnDemand>
        )}
      </main>
    </>
  );
}
