package advice

import (
	"slices"
	"strings"
	"time"
)

// MaxUsers may be registered at a time.
const MaxUsers = 256

// User is a secondary user: someone who has registered to use a channel until a wall-clock time.
type User struct {
	Name, Channel string
	FrequencyHz   float64
	Expires       time.Time
}

type registration struct {
	User
	// warned says that a handoff has named the user since it last registered.
	warned bool
}

// Users lists the users, by name.
func (s *Service) Users() (list []User) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expire()
	for _, u := range s.users {
		list = append(list, u.User)
	}
	return list
}

// Register adds a user, or renews or moves the one of that name. It reports false if there is no room.
func (s *Service) Register(u User) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, found := s.find(u.Name)
	if found {
		s.remove(i)
	} else if len(s.users) >= MaxUsers {
		return false
	}
	s.users = slices.Insert(s.users, i, registration{User: u})
	s.recount(u.FrequencyHz)
	return true
}

// Remove reports whether there was such a user.
func (s *Service) Remove(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, found := s.find(name)
	if found {
		s.remove(i)
	}
	return found
}

func (s *Service) find(name string) (i int, found bool) {
	s.expire()
	return slices.BinarySearchFunc(s.users, name, func(u registration, name string) int { return strings.Compare(u.Name, name) })
}

func (s *Service) remove(i int) {
	frequencyHz := s.users[i].FrequencyHz
	s.users = slices.Delete(s.users, i, i+1)
	s.recount(frequencyHz)
}

func (s *Service) expire() {
	for i := len(s.users) - 1; i >= 0; i-- {
		if time.Now().After(s.users[i].Expires) {
			s.remove(i)
		}
	}
}

// recount tells the adviser how many users a channel has.
func (s *Service) recount(frequencyHz float64) {
	if s.adviser == nil {
		return
	}
	users := 0
	for i := range s.users {
		if s.users[i].FrequencyHz == frequencyHz {
			users++
		}
	}
	if i, planned := channelIndex(s.adviser.plan, frequencyHz); planned {
		s.adviser.SetUsers(i, users)
	}
}
