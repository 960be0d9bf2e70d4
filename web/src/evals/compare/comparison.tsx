import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, type Reply, read } from "../../api/client.ts";
import { countOf, formatNumber, formatScore, formatSigned } from "../../format.ts";
import { Badge } from "../../ui/badge.tsx";
import { ExecutionLink, Figures, Table } from "../../ui/content.tsx";
import { ItemsBadge } from "../../ui/result-badges.tsx";
import { Loaded } from "../../ui/states.tsx";
import { LIVE_INTERVAL_MS, resultsKey } from "../queries.ts";

type VersionComparison = Reply<(typeof api)["subagent-eval-compare"]["$get"]>;
type Article = VersionComparison["articles"][number];

const ROWS_AT_A_TIME = 50;

const CHANGES = {
  improved: <Badge tone="good">Improved</Badge>,
  regressed: <Badge tone="bad">Regressed</Badge>,
  unchanged: <Badge>Unchanged</Badge>,
};

function isWaiting({ result_a, result_b }: Article): boolean {
  return [result_a, result_b].some((result) => result?.status === "pending" || result?.status === "running");
}

function Score({ article, side }: { article: Article; side: "a" | "b" }): ReactNode {
  const [latest, means] = [article[`result_${side}`], article[`avg_${side}`]];
  if (!latest) return <small className="muted">not run</small>;
  const unscored = latest.status === "completed" ? "stale" : latest.status;
  return (
    <>
      <ExecutionLink id={latest.execution_id}>
        {means ? formatSigned(means.avg_actual - article.expected_count) : unscored}
      </ExecutionLink>
      {typeof means?.avg_f1 === "number" && (
        <>
          {" "}
          <ItemsBadge f1={means.avg_f1} showsValue />
        </>
      )}
      {means && means.completed_attempts > 1 && (
        <div className="small muted">
          mean of {means.completed_attempts}, ±{formatNumber(means.avg_abs_err)}
        </div>
      )}
    </>
  );
}

function Summary({ comparison }: { comparison: VersionComparison }): ReactNode {
  const { version_a, version_b, aggregate_a: a, aggregate_b: b } = comparison;
  return (
    <div className="stack tight padded">
      <Figures
        values={{
          [`MAE, v${version_a} → v${version_b}`]: `${formatScore(a.raw_mae)} → ${formatScore(b.raw_mae)}`,
          "Item F1": a.mean_f1 !== null && `${formatScore(a.mean_f1)} → ${formatScore(b.mean_f1)}`,
          "Perfect matches": `${a.perfect_matches} → ${b.perfect_matches}`,
          Improved: comparison.improved,
          Regressed: comparison.regressed,
          Unchanged: comparison.unchanged,
        }}
      />
      <small className="muted">
        Changes are of counts alone, over the {countOf(comparison.compared_articles, "case")} that both versions scored.
        The verdict also weighs items, failures and noise.
      </small>
    </div>
  );
}

function Articles({ comparison: { version_a, version_b, articles } }: { comparison: VersionComparison }): ReactNode {
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  return (
    <>
      <Table label="Comparison">
        <thead>
          <tr>
            <th>Article</th>
            <th className="number">v{version_a} score</th>
            <th className="number">v{version_b} score</th>
            <th>Change</th>
            <th className="number">Improvement</th>
          </tr>
        </thead>
        <tbody>
          {articles.slice(0, shown).map((article) => (
            <tr key={article.url}>
              <th scope="row" className="article">
                <div className="truncate">{article.title}</div>
                <div className="truncate small muted">{article.url}</div>
              </th>
              <td className="number">
                <Score article={article} side="a" />
              </td>
              <td className="number">
                <Score article={article} side="b" />
              </td>
              <td>{article.change && CHANGES[article.change]}</td>
              <td className="number">{formatSigned(article.improvement)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
      {articles.length > shown && (
        <div className="padded pager">
          <button type="button" onClick={() => setShown(shown * 2)}>
            Show more of the other {formatNumber(articles.length - shown)}
          </button>
        </div>
      )}
    </>
  );
}

export function Comparison({ dataset, a, b }: { dataset: string; a: string; b: string }): ReactNode {
  const query = useQuery({
    queryKey: [...resultsKey(dataset), "compare", a, b],
    queryFn: () =>
      read(api["subagent-eval-compare"].$get({ query: { subagent: dataset, version_a: a, version_b: b } })),
    refetchInterval: ({ state }) => state.data?.articles.some(isWaiting) && LIVE_INTERVAL_MS,
  });
  return (
    <Loaded query={query} what="the comparison">
      {(comparison) => (
        <>
          <Summary comparison={comparison} />
          <Articles comparison={comparison} />
        </>
      )}
    </Loaded>
  );
}
