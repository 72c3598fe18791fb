import { addToOpencode1, addToOpencode2 } from "./hosts/sidebar/slots.ts";

export default { id: "opencode-squad", tui: addToOpencode1, setup: addToOpencode2 };
