package wire

// Site is the answer to discovery.
type Site struct {
	Controller Controller `json:"controller"`
}

// Controller says where each transport listens. NiFi fails on a list that is null.
type Controller struct {
	RawPort     int    `json:"remoteSiteListeningPort"`
	HTTPPort    int    `json:"remoteSiteHttpListeningPort"`
	Secure      bool   `json:"siteToSiteSecure"`
	InputPorts  []Port `json:"inputPorts"`
	OutputPorts []Port `json:"outputPorts"`
}

// Port is a name to which a sender may send. From discovery on, it goes by the ID.
type Port struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Peers lists the nodes that take transactions.
type Peers struct {
	Peers []Peer `json:"peers"`
}

// Peer is a node as the sender reaches it. NiFi pastes Host into URLs, so an IPv6 address has its brackets.
type Peer struct {
	Host      string `json:"hostname"`
	Port      int    `json:"port"`
	Secure    bool   `json:"secure"`
	FlowFiles int    `json:"flowFileCount"`
}

// Result answers a step of an HTTP transaction. Any further field makes NiFi 1.x fail the commit.
type Result struct {
	FlowFiles int    `json:"flowFileSent"`
	Code      Code   `json:"responseCode"`
	Message   string `json:"message,omitempty"`
}
