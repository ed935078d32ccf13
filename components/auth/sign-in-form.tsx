"use client";

import type { ReactNode } from "react";
import { signIn } from "@/app/actions";
import { unwrap } from "../data/use-action";
import { TextField } from "../ui/fields";
import { Form } from "../ui/form";

export function SignInForm({ next }: { next: string }): ReactNode {
  return (
    <Form submit="Sign in" onSubmit={(values) => unwrap(signIn(values)).then(() => location.assign(next))}>
      <TextField name="email" label="Email" type="email" autoComplete="username" autoFocus required />
      <TextField name="password" label="Password" type="password" autoComplete="current-password" required />
    </Form>
  );
}
