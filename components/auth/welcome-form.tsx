"use client";

import type { ReactNode } from "react";
import { acceptInvitation } from "@/app/actions";
import { unwrap } from "../data/use-action";
import { TextField } from "../ui/fields";
import { Form } from "../ui/form";

export function WelcomeForm({
  token,
  email,
  isReset,
}: {
  token: string;
  email: string | null;
  isReset: boolean;
}): ReactNode {
  return (
    <Form
      submit={isReset ? "Set password" : "Create account"}
      onSubmit={(values) => unwrap(acceptInvitation({ ...values, token })).then(() => location.assign("/"))}
    >
      {!isReset && <TextField name="name" label="Name" autoComplete="name" autoFocus required />}
      <TextField
        name="email"
        label="Email"
        type="email"
        autoComplete="username"
        defaultValue={email ?? ""}
        readOnly={email !== null}
        required
      />
      <TextField
        name="password"
        label="Password"
        type="password"
        autoComplete="new-password"
        minLength={12}
        hint="At least 12 characters."
        required
      />
    </Form>
  );
}
