import clsx from "clsx";
import { LoaderCircle } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

const VARIANTS = {
  primary: "border-transparent bg-accent text-on-accent shadow-xs hover:opacity-90",
  plain: "border-line-strong bg-surface shadow-xs hover:bg-sunken",
  quiet: "border-transparent text-muted hover:bg-sunken hover:text-ink",
  danger: "border-red/40 bg-surface text-red shadow-xs hover:tinted",
};

export interface ButtonLook {
  variant?: keyof typeof VARIANTS;
  small?: boolean;
}

export function buttonClass({ variant = "plain", small }: ButtonLook = {}): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium whitespace-nowrap transition-colors disabled:opacity-50",
    small ? "h-7 px-2 text-xs" : "h-8 px-3",
    VARIANTS[variant],
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="animate-spin" />;
}

export function Button({
  variant,
  small,
  busy,
  icon,
  className,
  children,
  disabled,
  ...rest
}: ComponentProps<"button"> & ButtonLook & { busy?: boolean; icon?: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass({ variant, small }), className)}
      {...rest}
    >
      {busy ? <Spinner /> : icon}
      {children}
    </button>
  );
}

export function ButtonLink({
  variant,
  small,
  icon,
  className,
  children,
  ...rest
}: ComponentProps<typeof Link> & ButtonLook & { icon?: ReactNode }): ReactNode {
  return (
    <Link className={clsx(buttonClass({ variant, small }), className)} {...rest}>
      {icon}
      {children}
    </Link>
  );
}
