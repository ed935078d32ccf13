export type FormValues = Record<string, unknown>;
type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export function splitList(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

function valueOf(control: Control): unknown {
  if (control.type === "checkbox")
    return (control as HTMLInputElement).checked || (control.dataset.unsetWhenOff ? undefined : false);
  if (control.dataset.list) return splitList(control.value);
  if (control.value === "" && !control.dataset.keepsBlank) return undefined;
  return control.type === "number" ? Number(control.value) : control.value;
}

/** A control named `config.read.method` fills that path. Blank ones are left out. */
export function formValues(form: HTMLFormElement): FormValues {
  const values: FormValues = {};
  for (const control of form.querySelectorAll<Control>("[name]:enabled")) {
    const value = valueOf(control);
    if (value === undefined) continue;
    const path = control.name.split(".");
    const parent = path.slice(0, -1).reduce((object, part) => (object[part] ??= {}) as FormValues, values);
    parent[path.at(-1)!] = value;
  }
  return values;
}

/** The server names a field by its path; the person knows it by its label. */
export function withLabels(message: string, form: HTMLFormElement | null): string {
  return message.replace(/(^|; )([\w.]+?)(?:\.\d+)?: /g, (whole, before: string, path: string) => {
    const label = form?.querySelector<Control>(`[name="${path}"]`)?.labels?.[0]?.textContent;
    return label ? `${before}${label}: ` : whole;
  });
}
