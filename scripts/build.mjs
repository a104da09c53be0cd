// tsdown's own command greets Node 20 with a warning that is about tsdown, and means nothing to our users.
import { build } from "tsdown";

await build({ logLevel: "warn" });
