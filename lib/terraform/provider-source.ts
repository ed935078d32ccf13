export const PUBLIC_REGISTRIES = ["registry.terraform.io", "registry.opentofu.org"];

/** Both tools' own registries serve the same names, so neither host is part of one. */
export function providerName(source: string): string {
  const name = source.toLowerCase().replace(/^registry\.(terraform\.io|opentofu\.org)\//, "");
  return name.includes("/") ? name : `hashicorp/${name}`;
}
