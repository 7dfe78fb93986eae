export { addPackToArchive, archiveWorktree, hasMovedToArchive, unarchiveWorktree } from "./worktrees/archive.ts";
export { readArchive } from "./worktrees/archive-record.ts";
export { createBranch, renameBranch } from "./worktrees/branches.ts";
export { addWorktree, copyIncluded, rebuildWorktree, settleIndex } from "./worktrees/create.ts";
export { repairWorktrees } from "./worktrees/registry.ts";
export { describeLoss, removeWorktree } from "./worktrees/remove.ts";
