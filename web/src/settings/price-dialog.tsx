import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, read } from "../api/client.ts";
import { CONFIG_KEY, providersQuery } from "../config/queries.ts";
import { Field } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { bindTo, Form, numberOrNothing } from "../ui/form.tsx";
import { LoadFailure } from "../ui/states.tsx";
import { notify } from "../ui/toasts.tsx";
import { describePrice, type Price, type PriceRow, RATES, type Rate } from "./price.ts";

type TypedRates = Record<Rate, string>;

function typedOf(price: Price | null | undefined): TypedRates {
  return Object.fromEntries(RATES.map(([rate]) => [rate, String(price?.[rate] ?? "")])) as TypedRates;
}

function ratesOf({ input, output, cache_read, cache_write }: TypedRates): Price {
  return {
    input: Number(input),
    output: Number(output),
    cache_read: numberOrNothing(cache_read),
    cache_write: numberOrNothing(cache_write),
  };
}

function RateFields({
  label,
  typed,
  onChange,
}: {
  label: string;
  typed: TypedRates;
  onChange(typed: TypedRates): void;
}): ReactNode {
  const bind = bindTo(typed, onChange);
  return (
    <fieldset className="fields rates" aria-label={label}>
      {RATES.map(([rate, name]) => (
        <Field key={rate} label={name}>
          <input type="number" min={0} step="any" required={rate === "input" || rate === "output"} {...bind(rate)} />
        </Field>
      ))}
    </fieldset>
  );
}

function ModelFields({ bind }: { bind: ReturnType<typeof bindTo<"provider" | "model">> }): ReactNode {
  const query = useQuery(providersQuery);
  return (
    <div className="fields">
      <Field label="Provider">
        <select required {...bind("provider")}>
          <option value="">Choose one</option>
          {query.data?.providers.map(({ name, free }) => !free && <option key={name}>{name}</option>)}
        </select>
      </Field>
      <Field label="Model">
        <input required {...bind("model")} />
      </Field>
      <LoadFailure query={query} what="the providers" />
    </div>
  );
}

/** With no row, it prices another model. */
export function PriceDialog({ row, onClose }: { row?: PriceRow; onClose(): void }): ReactNode {
  const client = useQueryClient();
  const [name, setName] = useState({ provider: row?.provider ?? "", model: row?.model ?? "" });
  const [rates, setRates] = useState(typedOf(row?.price));
  const [longRates, setLongRates] = useState(typedOf(row?.price?.long_input));
  const [above, setAbove] = useState(String(row?.price?.long_input?.above_tokens ?? ""));

  async function onSuccess({ key }: PriceRow): Promise<void> {
    await client.invalidateQueries({ queryKey: CONFIG_KEY });
    onClose();
    notify(`Saved the price of ${key}`);
  }
  const long_input = above === "" ? undefined : { ...ratesOf(longRates), above_tokens: Number(above) };
  const save = useMutation({
    mutationFn: () => read(api.prices.$put({ json: { ...name, price: { ...ratesOf(rates), long_input } } })),
    meta: { showsError: true },
    onSuccess,
  });
  const reset = useMutation({ mutationFn: () => read(api.prices.$delete({ query: name })), onSuccess });

  const aside = row?.edited && (
    <button type="button" onClick={() => reset.mutate()}>
      Go back to config/
    </button>
  );
  return (
    <Dialog title={row ? `Price of ${row.key}` : "Add a price"} onClose={onClose}>
      <Form saving={save} submit="Save" aside={aside}>
        <p className="muted">
          US dollars per million tokens, for later launches. Past calls keep the price of their day.
        </p>
        {!row && <ModelFields bind={bindTo(name, setName)} />}
        <RateFields label="Usual rates" typed={rates} onChange={setRates} />
        <Field label="Higher rates past this many input tokens">
          <input
            type="number"
            min={1}
            placeholder="never"
            value={above}
            onChange={(event) => setAbove(event.target.value)}
          />
        </Field>
        {above !== "" && <RateFields label="Higher rates" typed={longRates} onChange={setLongRates} />}
        {row?.edited && <small className="muted">In config/: {describePrice(row.config_price)}.</small>}
      </Form>
    </Dialog>
  );
}
