import type { ReactNode } from "react";
import { CheckField, SelectField } from "../ui/fields";
import type { FormValues } from "../ui/form-values";

export const termsToInput = (values: FormValues): object => ({
  ...values,
  expiresInDays: Number(values.expiresInDays),
});

export function ShareTerms({ signedInOnly }: { signedInOnly?: boolean }): ReactNode {
  return (
    <>
      <SelectField
        name="expiresInDays"
        label="Expires"
        defaultValue="7"
        options={[
          ["1", "In a day"],
          ["7", "In 7 days"],
          ["30", "In 30 days"],
          ["365", "In a year"],
        ]}
      />
      <CheckField
        name="signedInOnly"
        label="Only for people signed in to Suture"
        hint="Otherwise anyone with the link can read it."
        defaultChecked={signedInOnly}
      />
    </>
  );
}
