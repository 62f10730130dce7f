// One entry for both, so that the export holds the library once.
export { Columns } from "./Columns";
export { Steps } from "./Steps";
