import { testLeaks } from "../support/leak.ts";

testLeaks("local");
