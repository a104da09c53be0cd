export const FORMATS = ["table", "md", "csv", "json", "html", "junit"] as const;
