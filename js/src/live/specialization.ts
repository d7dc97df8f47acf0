/** A variant of a compute pipeline that has been put to use. */
export interface Specialization {
  /** The label of the app's pipeline. */
  label: string;
  entryPoint: string;
  /** The values that it expects, as the option `expect` takes them. */
  values: Record<string, number>;
  /** How many times faster the cost model expects it to be, with those values. */
  gain: number;
}
