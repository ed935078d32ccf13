import type { ReactNode } from "react";
import { childOf, type Json } from "@/lib/base/json";
import type { Access } from "@/lib/clouds/account";
import { isAddressSetting } from "@/lib/clouds/other/account";
import type { SettingField } from "@/lib/stack/other-account-fields";
import { SecretField, SelectField, TextArea, TextField } from "../../ui/fields";

interface Props {
  access: Access;
  fields: SettingField[];
  values?: Json;
  storedSecrets: string[];
  /** Of the block that holds these fields. */
  path?: string[];
}

const HAS_LINES =
  /(^|_)(pem|cert|certificate|cacert|ca|private_key|client_key|credentials)(_(data|string))?$|^(pem_file|key_string)$/;
const SIGNS_IN = /^(user|username|user_name|email|client_id)$/;

const FOLDED = 5;

/** Where it is, then who signs in, then the rest. */
function rankOf({ name, kind, isPlace, isSecret }: SettingField): number {
  if (isPlace) return name === "port" ? 1 : isAddressSetting(name) ? 0 : 2;
  if (SIGNS_IN.test(name)) return 3;
  return isSecret ? 4 : kind === "block" ? FOLDED + 1 : FOLDED;
}

/** Providers write names between backticks. */
function Description({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));
}

/** A control for each of a provider's settings. Those that few people need are folded away. */
export function ProviderSettings(props: Props): ReactNode {
  const { access, fields, values, storedSecrets, path = [] } = props;
  const isSet = ({ name }: SettingField): boolean => {
    const secret = [access, "settings", ...path, name].join(".");
    return childOf(values, name) != null || storedSecrets.some((it) => it === secret || it.startsWith(`${secret}.`));
  };
  const offered = fields
    .filter((field) => (access === "read" || !field.isPlace) && (!field.isDeprecated || isSet(field)))
    .toSorted((left, right) => rankOf(left) - rankOf(right) || left.name.localeCompare(right.name));
  const main = offered.filter((field) => path.length > 0 || field.isRequired || rankOf(field) < FOLDED || isSet(field));
  const rest = offered.filter((field) => !main.includes(field));
  const grid = (shown: SettingField[]): ReactNode => (
    <div className="grid gap-4 sm:grid-cols-2">
      {shown.map((field) => (
        <Setting key={field.name} {...props} field={field} isSet={isSet(field)} />
      ))}
    </div>
  );
  return (
    <>
      {main.length > 0 && grid(main)}
      {rest.length > 0 && (
        <details>
          <summary className="text-xs text-accent">
            {rest.length === 1 ? "1 more setting" : `${rest.length} more settings`}
          </summary>
          <div className="mt-3">{grid(rest)}</div>
        </details>
      )}
      {offered.length === 0 && <p className="text-muted">It has no settings.</p>}
    </>
  );
}

function Setting({ field, isSet, ...props }: Props & { field: SettingField; isSet: boolean }): ReactNode {
  const { access, values, storedSecrets } = props;
  const { name, kind, description, isRequired } = field;
  const path = [...(props.path ?? []), name];
  const value = childOf(values, name);
  const label = isRequired ? `${name} (required)` : name;
  if (kind === "block") {
    return (
      <details open={isSet || isRequired} className="rounded-md border px-3 py-2 sm:col-span-2">
        <summary className="font-medium">{label}</summary>
        <div className="mt-2 mb-1 flex flex-col gap-3">
          {description && (
            <p className="text-xs text-muted">
              <Description text={description} />
            </p>
          )}
          <ProviderSettings {...props} fields={field.fields} values={value} path={path} />
        </div>
      </details>
    );
  }
  const at = [access, "settings", ...path].join(".");
  const about = [description, kind === "json" && "As JSON."].filter(Boolean).join(" ");
  const hint = about && <Description text={about} />;
  const multiline = kind === "json" || (kind === "string" && (HAS_LINES.test(name) || /\bPEM\b/.test(about)));
  const stored = storedSecrets.includes(at);
  if (field.isSecret || stored)
    return (
      <SecretField name={`secrets.${at}`} label={label} hint={hint} multiline={multiline} stored={stored} forgettable />
    );

  const blank = access === "write" && path.length === 1 ? "As for scans" : undefined;
  const text = value == null ? undefined : typeof value === "object" ? JSON.stringify(value) : String(value);
  const control = { name: `config.${at}`, label, hint, defaultValue: text };
  if (kind === "bool") {
    const options = [
      ["", blank ?? "The provider’s default"],
      ["true", "true"],
      ["false", "false"],
    ] as const;
    return <SelectField {...control} options={options} />;
  }
  if (multiline) return <TextArea mono placeholder={blank} {...control} />;
  return <TextField mono placeholder={blank} inputMode={kind === "number" ? "numeric" : undefined} {...control} />;
}
