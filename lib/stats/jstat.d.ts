declare module 'jstat' {
  const jStat: {
    gammaln(x: number): number;
    /** The regularised incomplete beta function. */
    ibeta(x: number, a: number, b: number): number;
    studentt: { inv(p: number, degreesOfFreedom: number): number };
  };
  export default jStat;
}
