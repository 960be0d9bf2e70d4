import "./form.css";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { Notice } from "./states.tsx";

interface Bound {
  value: string;
  onChange(event: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>): void;
}

export function bindTo<Name extends string>(
  values: Record<Name, string>,
  onChange: (values: Record<Name, string>) => void,
): (name: Name) => Bound {
  return (name) => ({ value: values[name], onChange: (event) => onChange({ ...values, [name]: event.target.value }) });
}

/** A form's values, which outlast a reload or a look at another page until they are discarded. */
export function useDraft<Values>(name: string, initial: Values) {
  const key = `plumbline.draft.${name}`;
  const [edited, setEdited] = useState<Values | null>(() => JSON.parse(sessionStorage.getItem(key) ?? "null"));
  return {
    values: edited ?? initial,
    set(values: Values): void {
      setEdited(values);
      sessionStorage.setItem(key, JSON.stringify(values));
    },
    discard(): void {
      setEdited(null);
      sessionStorage.removeItem(key);
    },
  };
}

export function numberOrNothing(typed: string): number | undefined {
  return typed === "" ? undefined : Number(typed);
}

export function linesOf(typed: string): string[] {
  return typed
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

interface FormProps {
  /** Its mutation sets `meta.showsError`, since a refusal is shown here, beside what was typed. */
  saving: { mutate(): void; isPending: boolean; error: Error | null };
  submit: string;
  /** Beside the submit button. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Form({ saving, submit, aside, children }: FormProps): ReactNode {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!saving.isPending) saving.mutate();
      }}
    >
      {children}
      {saving.error && <Notice tone="bad">{saving.error.message}</Notice>}
      <div className="row">
        <button type="submit" className="primary" aria-disabled={saving.isPending}>
          {submit}
        </button>
        {aside}
      </div>
    </form>
  );
}
