/** The wiki has a runbook for each, which is what lets a task cross from one app to the other. */
export const COMPONENTS = ["billing", "checkout", "exports", "gateway", "importer", "mailer", "search", "storage"];
