export type Fields = Record<string, unknown>;

/** A key of the protocol, as the client spells it. */
export function camelCase(key: string): string {
  if (!key.includes("_")) return key;
  return key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** Assigning to `__proto__` would set the object's prototype. */
export function setField(fields: Fields, key: string, value: unknown): void {
  if (key !== "__proto__") fields[key] = value;
  else {
    const property = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(fields, key, property);
  }
}
