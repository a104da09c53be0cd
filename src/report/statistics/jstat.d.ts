declare module "jstat" {
  const jStat: {
    studentt: { cdf(x: number, freedom: number): number; inv(p: number, freedom: number): number };
    beta: { inv(p: number, alpha: number, beta: number): number };
  };
  export default jStat;
}
