const SECRET_WORD =
  /(^|_)(pass(word|wd|phrase)?s?|pwd?|secrets?|tokens?|credentials?|apikey|(api|private|access|secret|encryption|signing|license|shared|preshared|master|account|client|customer)_?keys?|connection_strings?|dsn|webhook(_url)?|authorization)(_|$)|password/;
/** Endings that make a name a fact about a secret, not the secret. */
const ABOUT_A_SECRET =
  /(_(arns?|ids?|names?|length|policy|version|ttl|validity|units|type|enabled|required|days|age|prevention|prefix|count)|^(http|max)_tokens|^(manage|create|use|enable|require|allow|skip|get)_.*)$/;

/** Attributes that carry secrets under innocent names, by resource type. Indexes are left out. */
const CARRIERS: [RegExp, RegExp][] = [
  [/./, /(^|\.)(user_?data(_base64)?|custom_data|metadata_startup_script|container_definitions|plaintext)(\.|$)/],
  [/./, /(^|\.)(environment\.variables|(build_)?environment_variables?|env\.value|app_settings|connection_uri)(\.|$)/],
  [/^aws_ssm_parameter$/, /^value(_wo)?$/],
  [/^(kubernetes_secret|vault_.*secret)/, /^(binary_)?data(_json)?(\.|$)/],
  [/^(random_password|azurerm_key_vault_secret|tfe_variable|github_.*_secret)$/, /^(result|(plaintext_)?value)$/],
  [/^digitalocean_database/, /^(private_)?uri$/],
];

/** Whether a variable, attribute or key by this name usually holds a secret. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_");
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

/** Whether the path is, or lies inside, an attribute that holds a secret. */
export function isSecretAttribute(type: string, path: readonly (string | number)[]): boolean {
  const names = path.filter((step) => typeof step === "string");
  const dotted = names.join(".");
  return (
    names.some(isSecretName) ||
    CARRIERS.some(([types, attribute]) => types.test(type || "any") && attribute.test(dotted))
  );
}
