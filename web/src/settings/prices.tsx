import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, read } from "../api/client.ts";
import { CONFIG_KEY } from "../config/queries.ts";
import { formatNumber } from "../format.ts";
import { useUrlState } from "../navigation.ts";
import { Allowed } from "../ui/allowed.tsx";
import { Badge } from "../ui/badge.tsx";
import { Table } from "../ui/content.tsx";
import { Filters } from "../ui/links.tsx";
import { Paged, SearchBox, useSearchFilter } from "../ui/paging.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { describePrice, formatRate, type PriceRow, RATES } from "./price.ts";
import { PriceDialog } from "./price-dialog.tsx";

const PAGE_SIZE = 50;
/** A model's key holds a slash, so none is this. */
const NEW = "new";

function Row({ row: { key, provider, model, price, config_price, edited } }: { row: PriceRow }): ReactNode {
  const { hrefWith } = useUrlState();
  const long = price?.long_input;
  return (
    <tr>
      <th scope="row" className="model-name">
        <span className="muted">{provider}/</span>
        {model}{" "}
        {edited && (
          <Badge tone="info" title={`In config/: ${describePrice(config_price)}`}>
            edited
          </Badge>
        )}
        {!price && <Badge tone="warn">unknown</Badge>}
      </th>
      {RATES.map(([rate]) => (
        <td key={rate} className="number">
          {formatRate(price?.[rate])}
        </td>
      ))}
      <td className="number muted small">
        {long && `${formatRate(long.input)} in, ${formatRate(long.output)} out past ${formatNumber(long.above_tokens)}`}
      </td>
      <Allowed needs="admin">
        <td className="number">
          <Link href={hrefWith({ edit: key })} aria-label={`Edit ${key}`}>
            Edit
          </Link>
        </td>
      </Allowed>
    </tr>
  );
}

function PriceTable({ prices }: { prices: PriceRow[] }): ReactNode {
  const provider = useUrlState().params.get("provider");
  const matches = useSearchFilter();
  const found = prices.filter(({ key }) => matches(key));
  const options = [...Map.groupBy(found, (row) => row.provider)].map(([value, rows]) => ({
    value,
    label: value,
    count: rows.length,
  }));
  // What someone may need to act on comes first.
  const urgency = ({ price, edited }: PriceRow): number => (price ? Number(edited) : 2);
  const listed = found
    .filter((row) => row.provider === (provider ?? row.provider))
    .sort((a, b) => urgency(b) - urgency(a));
  return (
    <>
      <div className="heading padded">
        <Filters name="provider" options={options} />
        <div className="actions">
          <SearchBox label="Find a model" />
        </div>
      </div>
      {listed.length === 0 ? (
        <Empty title="No such model">A model with no price still runs, and its cost is shown as unknown.</Empty>
      ) : (
        <Paged what="prices" items={listed} size={PAGE_SIZE}>
          {(shown) => (
            <Table label="Prices">
              <thead>
                <tr>
                  <th>Model</th>
                  {RATES.map(([rate, label]) => (
                    <th key={rate} className="number">
                      {label}
                    </th>
                  ))}
                  <th className="number">Long input</th>
                  <Allowed needs="admin">
                    <th className="number">Price</th>
                  </Allowed>
                </tr>
              </thead>
              <tbody>
                {shown.map((row) => (
                  <Row key={row.key} row={row} />
                ))}
              </tbody>
            </Table>
          )}
        </Paged>
      )}
    </>
  );
}

export function Prices(): ReactNode {
  const { params, update, hrefWith } = useUrlState();
  const query = useQuery({ queryKey: [...CONFIG_KEY, "prices"], queryFn: () => read(api.prices.$get()) });
  const editing = params.get("edit");
  const row = query.data?.prices.find(({ key }) => key === editing);
  const add = (
    <Allowed needs="admin" action="Editing a price">
      <Link className="button" href={hrefWith({ edit: NEW })}>
        Add a price
      </Link>
      {(row || editing === NEW) && <PriceDialog key={editing} row={row} onClose={() => update({ edit: null })} />}
    </Allowed>
  );
  return (
    <Panel title="List prices" summary="US dollars per million tokens" actions={add} flush>
      <Loaded query={query} what="the prices">
        {({ prices }) => <PriceTable prices={prices} />}
      </Loaded>
    </Panel>
  );
}
