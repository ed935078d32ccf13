import { randomUUID } from "node:crypto";
import { inject } from "vitest";
import { queryAt } from "./postgres";

/** A database of its own on the run's one PostgreSQL. Unless `empty`, it is migrated; it holds no row and no key. */
export async function newDatabase({ empty = false } = {}) {
  const response = await fetch(inject("postgresTemplate"));
  if (!response.ok) throw new Error(await response.text());
  const template = new URL(await response.text());
  const urlOf = (database: string) => new URL(`/${database}${template.search}`, template).href;
  const name = `test_${randomUUID()}`;
  const run = async (text: string) => void (await queryAt(urlOf("postgres"), text));
  await run(`create database "${name}" template "${empty ? "template0" : template.pathname.slice(1)}"`);
  return { url: urlOf(name), drop: () => run(`drop database "${name}" with (force)`) };
}
