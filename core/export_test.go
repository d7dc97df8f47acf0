package core

// DropWorkspaces makes the next call a cold one.
func DropWorkspaces() {
	idle.Lock()
	defer idle.Unlock()
	idle.workspaces = nil
}
